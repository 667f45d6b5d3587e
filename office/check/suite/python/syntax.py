"""Compiles the files named on the command line, and runs none of them."""
import json
import sys
import warnings

warnings.simplefilter("ignore")
failing = []
for path in sys.argv[1:]:
    try:
        with open(path, "rb") as file:
            compile(file.read(), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        failing.append(path)
        print("%s:%s: %s" % (path, getattr(error, "lineno", None) or 1, getattr(error, "msg", error)))
print("(Python %d.%d)" % sys.version_info[:2])
print("\ndeskforce-report " + json.dumps({"passed": len(sys.argv) - 1 - len(failing), "failing": failing}))
