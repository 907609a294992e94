"""The source files that a script can run, found by reading its imports without running them."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from eivfit.provenance.files import PACKAGE


def source_files(
    scripts: Iterable[Path], package: Path = PACKAGE, home: Path | None = None
) -> set[Path]:
    """`scripts`, and each file of the package, or under `home`, that they use at any depth."""
    pending, found = list(scripts), set()
    while pending:
        file = pending.pop()
        if file not in found and file.is_file() and file.parent != package / "provenance":
            found.add(file)
            pending += _needs(file, package, home)
    return found


@cache
def _needs(file: Path, package: Path, home: Path | None) -> list[Path]:
    """The templates that `file` names, and the modules that it imports."""
    content = file.read_bytes()
    needs = [asset for asset in _assets(package) if asset.name.encode() in content]
    try:
        nodes = list(_running(ast.parse(content))) if file.suffix == ".py" else []
    except SyntaxError:  # the jobs that run this file will say so; the others can go on
        nodes = []
    # An attribute of a lazy package loads a module, and `getattr` could ask for any of them.
    dynamic = any(isinstance(node, ast.Name) and node.id == "getattr" for node in nodes)
    used = None if dynamic else {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    for name in _imports(nodes, file, package.parent if package in file.parents else home):
        root = package.parent if name.partition(".")[0] == package.name else home
        if root is None:
            continue
        for module in _behind(name, used, package):
            place = root
            for part in module.split("."):  # a module's parents run too
                place /= part
                needs += [place / "__init__.py", place.with_suffix(".py")]
    return needs


def _running(tree: ast.AST) -> Iterator[ast.AST]:
    """Every node, function bodies included, but for those that only a type checker reads."""
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            pending += node.orelse
        else:
            pending += ast.iter_child_nodes(node)


def _imports(nodes: Iterable[ast.AST], file: Path, root: Path | None) -> list[str]:
    """The full dotted path of each name that `file` imports, if it is itself found from `root`."""
    parent = ".".join(file.parent.relative_to(root).parts) if root else None
    found = []
    for node in nodes:
        match node:
            case ast.Import(names=names):  # `import a.b` binds a too
                found += [n for alias in names for n in (alias.name, alias.name.partition(".")[0])]
            case ast.ImportFrom(module=module, level=level, names=names):
                base = resolve_name("." * level + (module or ""), parent)
                found += [f"{base}.{alias.name}" for alias in names]
            case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]):
                if ast.unparse(function).endswith("import_module"):
                    found.append(resolve_name(name, parent))
    return found


def _behind(name: str, used: set[str] | None, package: Path) -> Iterator[str]:
    """`name`, and the modules that lazy packages load for it or for its `used` attributes."""
    yield name
    parent, _, last = name.rpartition(".")
    for lazy, wanted in ((parent, None if last == "*" else {last}), (name, used)):
        for export in _lazy_exports(lazy, package):
            if export != name and (wanted is None or export.rpartition(".")[2] in wanted):
                yield from _behind(export, used, package)


@cache
def _lazy_exports(module: str, package: Path) -> list[str]:
    stub = package.parent.joinpath(*module.split("."), "__init__.pyi")
    exports = ast.parse(stub.read_bytes()).body if stub.is_file() else []
    return _imports(exports, stub, package.parent)


@cache
def _assets(package: Path) -> list[Path]:
    """The package's templates and tables. A wheel's project/ is the workflow, not the package."""
    files = [file for file in package.rglob("*.*") if not file.suffix.startswith(".py")]
    return [file for file in files if file.is_file() and package / "project" not in file.parents]
