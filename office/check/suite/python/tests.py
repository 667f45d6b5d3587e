"""Runs test files, with pytest if it is installed and otherwise with the stand-in, and ends with a report.

Arguments: the stand-in's source, the time limit in seconds, and the files.
"""
import contextlib
import faulthandler
import io
import json
import os
import re
import sys
import types

stand_in_source, limit, *files = sys.argv[1:]
del sys.argv[1:]
output = os.fdopen(os.dup(1), "w")  # which no test can redirect
report = {"passed": 0, "failing": [], "missing": []}
own_names = {part.partition(".")[0] for _, dirs, names in os.walk(".") for part in dirs + names}
own_names |= {os.path.basename(file)[len("test_"):-len(".py")] for file in files}


def note(key, value):
    if value not in report[key]:
        report[key].append(value)


def passed():
    report["passed"] += 1


def failed(test, text):
    """Records a failure, unless its cause is a library that is not installed."""
    library = re.search(r"ModuleNotFoundError: No module named '(\w+)'\s*$", text)
    if library and library.group(1) not in own_names:
        note("missing", library.group(1))
    else:
        note("failing", test)


class Plugin:
    """Fills in the report from pytest's."""

    def pytest_collectreport(self, report):
        if report.failed:
            failed(report.nodeid or "collection", report.longreprtext)

    def pytest_runtest_logreport(self, report):
        if report.failed:
            failed(report.nodeid, report.longreprtext)
        elif report.passed and report.when == "call":
            passed()


def add_project_to_path():
    roots = [".", "src"] + sorted({os.path.dirname(os.path.dirname(file)) for file in files})
    roots = [os.path.abspath(root) for root in roots]
    sys.path[:0] = [root for root in roots if root == os.getcwd() or not os.path.exists(root + "/__init__.py")]


# If the time runs out, the output shows where the tests were.
faulthandler.dump_traceback_later(float(limit) * 0.8, file=output)
try:
    import pytest
except ImportError:
    pytest = None
if pytest is None:
    pytest = sys.modules["pytest"] = types.ModuleType("pytest")
    exec(stand_in_source, pytest.__dict__)
    add_project_to_path()
    pytest.run_files(files, passed, failed, lambda feature: note("missing", feature))
else:
    add_project_to_path()
    options = ["-q", "--tb=short", "--continue-on-collection-errors", "-o", "addopts=", "-p", "no:faulthandler"]
    with contextlib.redirect_stderr(io.StringIO()) as complaints:
        status = pytest.main(options + [os.path.abspath(file) for file in files], plugins=[Plugin()])
    print(complaints.getvalue())
    if status not in (0, 5) and not report["failing"] and not report["missing"]:
        failed("pytest's setup", complaints.getvalue())  # such as a conftest.py that cannot be imported
output.write("\ndeskforce-report " + json.dumps(report) + "\n")
output.flush()
os._exit(0)  # a thread that a test left running must not hold up the end
