"""Stands in for pytest where it is not installed.

It runs unittest cases, plain test functions and Test classes, and has the parts of pytest that small projects
use. A test that needs another part is reported as not run, never as failed.
"""
import ast
import contextlib
import inspect
import io
import os
import pathlib
import re
import sys
import tempfile
import traceback
import types
import unittest


class Unsupported(BaseException):
    """A test needs the real pytest."""


def __getattr__(name):
    raise AttributeError(name) if name.startswith("_") else Unsupported(name)


def skip(reason="", **_):
    raise unittest.SkipTest(reason)


def fail(reason="", **_):
    raise AssertionError(reason)


@contextlib.contextmanager
def raises(expected, match=""):
    caught = types.SimpleNamespace()
    try:
        yield caught
    except expected as error:
        caught.type, caught.value = type(error), error
        caught.match = lambda pattern: re.search(pattern, str(caught.value)) or fail("%r does not match %r" % (caught.value, pattern))
        caught.match(match or "")
    else:
        fail("did not raise %r" % (expected,))


class approx:
    def __init__(self, expected, rel=None, abs=None):
        self.expected, self.rel, self.abs = expected, rel, abs

    def __repr__(self):
        return "approx(%r)" % (self.expected,)

    def __eq__(self, actual):
        expected = self.expected
        if isinstance(expected, (dict, list, tuple)):
            keys = expected if isinstance(expected, dict) else range(len(expected))
            return len(actual) == len(expected) and all(approx(expected[k], self.rel, self.abs) == actual[k] for k in keys)
        rel = self.rel if self.rel is not None else 1e-6 if self.abs is None else 0
        return actual == expected or abs(actual - expected) <= max(rel * float(abs(expected)), self.abs or 1e-12)


class Marks:
    """Notes each mark on the function or class, as (name, args, kwargs)."""

    def __getattr__(self, name):
        def mark(*args, **kwargs):
            if len(args) == 1 and not kwargs and (inspect.isfunction(args[0]) or inspect.isclass(args[0])):
                return mark()(args[0])

            def apply(test):
                test.marks_ = getattr(test, "marks_", []) + [(name, args, kwargs)]
                return test
            return apply
        return mark


mark = Marks()


def fixture(function=None, autouse=False, scope="function", **options):
    if options or scope != "function":
        raise Unsupported("fixture options")

    def register(function):
        function.autouse_ = autouse
        return function
    return register(function) if function else register


def tmp_path():
    return pathlib.Path(tempfile.mkdtemp())


def capsys():
    class Captured(tuple):
        out, err = property(lambda self: self[0]), property(lambda self: self[1])

    def take(stream):
        text = stream.getvalue()
        stream.truncate(stream.seek(0))
        return text
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        yield types.SimpleNamespace(readouterr=lambda: Captured((take(out), take(err))))


class MonkeyPatch(contextlib.ExitStack):
    def __getattr__(self, name):
        raise Unsupported("monkeypatch." + name)

    def setattr(self, target, *args, raising=True):
        from unittest import mock
        self.enter_context((mock.patch if isinstance(target, str) else mock.patch.object)(target, *args, create=not raising))

    def setitem(self, mapping, key, value):
        from unittest import mock
        self.enter_context(mock.patch.dict(mapping, {key: value}))

    def setenv(self, name, value):
        self.setitem(os.environ, name, str(value))

    def delenv(self, name, raising=True):
        self.setenv(name, "")
        del os.environ[name]

    def chdir(self, path):
        self.callback(os.chdir, os.getcwd())
        os.chdir(path)


def monkeypatch():
    with MonkeyPatch() as patch:
        yield patch


class Call(contextlib.ExitStack):
    """One call of one test, with the fixtures made for it."""

    def __init__(self, scopes, values):
        super().__init__()
        self.values = dict(values)
        self.fixtures = {f.__name__: f for f in (tmp_path, capsys, monkeypatch)}
        for scope in scopes:
            self.fixtures.update((name, f) for name, f in inspect.getmembers(scope, inspect.isroutine) if hasattr(f, "autouse_"))

    def value(self, name):
        if name not in self.values:
            if name not in self.fixtures:
                raise Unsupported("the fixture " + name)
            value = self.call(self.fixtures[name])
            if inspect.isgenerator(value):
                self.callback(next, value, None)
                value = next(value)
            self.values[name] = value
        return self.values[name]

    def call(self, function):
        names = [p.name for p in inspect.signature(function).parameters.values() if p.default is p.empty and p.kind != p.VAR_POSITIONAL and p.kind != p.VAR_KEYWORD]
        mocks = [p for p in getattr(function, "patchings", []) if not p.attribute_name and repr(p.new) == "sentinel.DEFAULT"]
        return function(**{name: self.value(name) for name in names[len(mocks):]})

    def run(self, owner, test):
        for name, function in self.fixtures.items():
            if getattr(function, "autouse_", False):
                self.value(name)
        kind = "function" if inspect.ismodule(owner) else "method"
        self.enter_context(around(owner, kind, test))
        result = self.call(test)
        if inspect.iscoroutine(result):
            import asyncio
            asyncio.run(result)


@contextlib.contextmanager
def around(owner, kind, argument):
    """Calls setup_<kind> before and teardown_<kind> after, where the owner has them."""
    def hook(name):
        function = getattr(owner, name, None)
        if function:
            function(*[argument][:len(inspect.signature(function).parameters)])
    hook("setup_" + kind)
    try:
        yield
    finally:
        hook("teardown_" + kind)


def cases(marks):
    """Returns the arguments of each call of a test with these marks."""
    found = [{}]
    for name, args, kwargs in marks:
        if name in ("skip", "xfail") or name == "skipif" and args[0]:
            skip()
        if name == "usefixtures" or name == "parametrize" and (len(args) < 2 or kwargs.get("indirect")):
            raise Unsupported(name)
        if name == "parametrize":
            names = args[0].replace(",", " ").split() if isinstance(args[0], str) else args[0]
            rows = [[row] if isinstance(args[0], str) and len(names) == 1 else row for row in args[1]]
            found = [dict(case, **dict(zip(names, row))) for case in found for row in rows]
    return found


class ShowValues(ast.NodeTransformer):
    """Makes a failed `assert a == b` say what a and b were."""

    def visit_Assert(self, node):
        test = node.test
        if node.msg is None and isinstance(test, ast.Compare) and len(test.ops) == 1:
            def keep(side):
                return ast.copy_location(ast.Call(ast.Name("keep_", ast.Load()), [side], []), side)
            test.left, test.comparators = keep(test.left), [keep(test.comparators[0])]
            node.msg = ast.Call(ast.Name("kept_", ast.Load()), [], [])
        return node


def load(file):
    """Imports a file under the name that pytest would give it."""
    file = os.path.abspath(file)
    root, name = os.path.split(file[:-len(".py")])
    while os.path.exists(root + "/__init__.py") and root != os.getcwd():
        root, package = os.path.split(root)
        name = package + "." + name
    sys.path.insert(0, root)
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__, module.__package__, sides = file, name.rpartition(".")[0], []

    def keep(value):
        sides[:] = sides[-1:] + [value]
        return value
    module.keep_, module.kept_ = keep, lambda: "left side %.500r, right side %.500r" % tuple(sides)
    tree = ShowValues().visit(ast.parse(pathlib.Path(file).read_bytes(), file))
    exec(compile(ast.fix_missing_locations(tree), file, "exec"), module.__dict__)
    return module


class Session:
    def __init__(self, passed, failed, missing):
        self.passed, self.failed, self.missing, self.conftests = passed, failed, missing, {}

    def show(self, test, text):
        print("FAILED %s\n%s" % (test, text), file=sys.__stdout__)
        self.failed(test, text)

    @contextlib.contextmanager
    def attempt(self, test):
        try:
            yield
        except unittest.SkipTest:
            pass
        except Unsupported:
            self.missing("pytest")
        except BaseException as error:
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename[0] != "<" and f.filename != contextlib.__file__]
            self.show(test, "".join(traceback.format_list(frames) + traceback.format_exception_only(type(error), error)))

    def scopes(self, file):
        for folder in reversed(pathlib.Path(file).parents):
            conftest = folder / "conftest.py"
            if conftest.exists():
                self.conftests[conftest] = self.conftests.get(conftest) or load(str(conftest))
                yield self.conftests[conftest]

    def run_file(self, file):
        scopes = list(self.scopes(file)) + [load(file)]
        module = scopes[-1]
        if hasattr(module, "pytestmark"):
            raise Unsupported("pytestmark")
        with around(module, "module", module):
            self.run_unittest(file, module)
            for name, value in list(vars(module).items()):
                if name.startswith("test") and inspect.isfunction(value) and not hasattr(value, "autouse_"):
                    self.run_test(file + "::" + name, scopes, lambda: module, name)
                elif name.startswith("Test") and inspect.isclass(value) and not issubclass(value, unittest.TestCase) and value.__init__ is object.__init__:
                    with self.attempt(file + "::" + name), around(value, "class", value):
                        for method in [m for m in dir(value) if m.startswith("test") and callable(getattr(value, m))]:
                            self.run_test("::".join((file, name, method)), scopes, value, method)

    def run_test(self, title, scopes, make_owner, name):
        with self.attempt(title):
            for values in cases(getattr(getattr(make_owner(), name), "marks_", []) + getattr(make_owner, "marks_", [])):
                owner = make_owner()
                with self.attempt(title), Call(scopes + [owner], values) as call:
                    call.run(owner, getattr(owner, name))
                    self.passed()

    def run_unittest(self, file, module):
        result = unittest.TestResult()
        result.addSuccess = lambda test: self.passed()
        unittest.defaultTestLoader.loadTestsFromModule(module).run(result)
        for test, text in result.errors + result.failures + [(test, "unexpected success") for test in result.unexpectedSuccesses]:
            name = getattr(test, "test_case", test).id().replace(module.__name__ + ".", "")
            if "pytest.Unsupported" in text:
                self.missing("pytest")
            else:
                self.show(file + "::" + name.replace(".", "::"), text)


def run_files(files, passed, failed, missing):
    """Runs the files, calling passed(), failed(test, text) or missing(library) for each test."""
    session, start = Session(passed, failed, missing), os.getcwd()
    for file in files:
        os.chdir(start)
        with session.attempt(file):
            session.run_file(file)
