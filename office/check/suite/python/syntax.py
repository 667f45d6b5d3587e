"""Compiles the files that are listed in the file given, and runs none of them."""
import json
import sys
import warnings


def tell(kind, name="", text=""):
    print("deskforce-event " + json.dumps({"kind": kind, "name": name, "text": text}))


warnings.simplefilter("ignore")
for path in open(sys.argv[1], encoding="utf-8").read().split("\0"):
    try:
        with open(path, "rb") as file:
            compile(file.read(), path, "exec", dont_inherit=True)
        tell("parsed")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        where = getattr(error, "lineno", None) or 1
        tell("failed", path, "line %s: %s (Python %d.%d)" % (where, getattr(error, "msg", error), *sys.version_info[:2]))
tell("ended")
