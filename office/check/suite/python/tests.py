"""Runs a project's tests, with pytest if it is installed and otherwise with unittest, and prints a line for each event.

The argument is a file that lists the test files.
"""
import contextlib
import importlib
import inspect
import io
import json
import os
import sys
import traceback
import unittest

files = open(sys.argv.pop(), encoding="utf-8").read().split("\0")
output = os.fdopen(os.dup(1), "w")  # which no test can redirect


def tell(kind, name="", text=""):
    if len(text) > 8000:
        text = text[:2000] + "\n[...]\n" + text[-6000:]
    output.write("\ndeskforce-event " + json.dumps({"kind": kind, "name": name, "text": text}) + "\n")
    output.flush()


class Plugin:
    """Passes pytest's reports on."""

    failures = 0

    def fail(self, name, text):
        self.failures += 1
        tell("failed", name, text)

    def pytest_collectreport(self, report):
        if report.failed:
            self.fail(report.nodeid or "collection", report.longreprtext)
        elif report.skipped:
            tell("skipped")

    def pytest_runtest_logstart(self, nodeid):
        tell("started", nodeid)

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.fail(report.nodeid, (report.capstdout + report.capstderr)[-1500:] + "\n" + report.longreprtext)
        elif report.skipped:
            tell("skipped")
        elif report.when == "call":
            tell("passed")


def run_pytest(pytest):
    """Keeps to the project's own settings, unless its options need a plug-in that is not installed."""
    options = ["-q", "--tb=short", "--maxfail=0", "--continue-on-collection-errors"]
    options += ["--ignore-glob=*/" + name for name in ("testdata", "fixtures", "__fixtures__", "vendor", "third_party")]
    for more in [], ["-o", "addopts="]:
        plugin = Plugin()
        with contextlib.redirect_stderr(io.StringIO()) as complaints:
            status = pytest.main(options + more, plugins=[plugin])
        if "unrecognized arguments" not in complaints.getvalue():
            break
    if status not in (0, 5) and not plugin.failures:  # such as a conftest.py that cannot be imported
        tell("failed", "pytest's setup", complaints.getvalue() or "pytest ended with status %d" % status)


class Result(unittest.TestResult):
    """Passes unittest's results on, under the names that pytest gives."""

    def __init__(self, file):
        super().__init__()
        self.file = file

    def name(self, test):
        test = getattr(test, "test_case", test)
        if not isinstance(test, unittest.TestCase):
            return "%s::%s" % (self.file, test.id())
        return "::".join([self.file] + test.id().split(".")[-2:])

    def startTest(self, test):
        tell("started", self.name(test))

    def addSuccess(self, test):
        tell("passed")

    def addSkip(self, test, reason):
        tell("skipped")

    def addError(self, test, error):
        tell("failed", self.name(test), self._exc_info_to_string(error, test))

    def addSubTest(self, test, subtest, error):
        if error:
            self.addError(subtest, error)

    def addUnexpectedSuccess(self, test):
        tell("failed", self.name(test), "It was expected to fail.")

    addFailure, addExpectedFailure = addError, addSkip


def is_for_pytest(name, value):
    return (name.startswith("test") and inspect.isfunction(value)
            or name.startswith("Test") and inspect.isclass(value) and not issubclass(value, unittest.TestCase))


def run_unittest(file):
    folder, name = os.path.split(os.path.abspath(file)[:-len(".py")])
    while os.path.exists(folder + "/__init__.py"):
        folder, package = os.path.split(folder)
        name = package + "." + name
    sys.path.insert(0, folder)
    sys.modules.pop(name, None)  # another folder may have had a file of this name
    tell("started", file)
    try:
        module = importlib.import_module(name)
    except unittest.SkipTest:
        return tell("skipped")
    except BaseException:
        return tell("failed", file, traceback.format_exc())
    if any(is_for_pytest(key, value) and value.__module__ == name for key, value in vars(module).items()):
        tell("missing", "pytest")
    unittest.defaultTestLoader.loadTestsFromModule(module).run(Result(file))


try:
    import pytest
except ImportError:
    pytest = None
roots = map(os.path.abspath, [".", "src"] + sorted({os.path.dirname(os.path.dirname(file)) for file in files}))
sys.path[:1] = [root for root in roots if root == os.getcwd() or not os.path.exists(root + "/__init__.py")]
if pytest:
    run_pytest(pytest)
else:
    for file in files:
        run_unittest(file)
tell("ended")
os._exit(0)  # a thread that a test left running must not hold up the end
