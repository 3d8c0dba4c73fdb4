import json
import re
import shutil
from importlib.metadata import version

import pytest

from protos.codegen import csharp, find_stale_files
from scripts.unity_meta import PACKAGE, format_meta_file, list_assets
from tests.unity.compiler import ENGINE_ASSEMBLIES, OPTIONAL_SYMBOLS, TESTS_DIRECTORY


def test_the_codecs_are_generated_from_todays_proto():
    assert not list(find_stale_files(csharp.generate)), "Run `python -m protos.codegen`."


def test_every_asset_has_a_meta_of_its_own_and_the_sample_refers_only_to_those():
    metas = set(PACKAGE.rglob("*.meta"))
    assert metas == set(map(format_meta_file, list_assets())), "Run `python scripts/unity_meta.py`."
    guids = {re.search(r"guid: (\w{32})\n", meta.read_text())[1] for meta in metas}
    assert len(guids) == len(metas)
    for path in [*PACKAGE.rglob("*.unity"), *PACKAGE.rglob("*.mat")]:
        text = path.read_text()
        assert set(re.findall(r"guid: (\w+)", text)) <= guids
        assert set(re.findall(r"{fileID: ([1-9]\d*)}", text)) <= set(re.findall(r"&(\d+)", text))


def test_the_package_has_the_sidecars_version_and_needs_only_unitys_modules():
    manifest = json.loads((PACKAGE / "package.json").read_text())
    assert manifest["version"] == version("roomlight")
    assert all(name.startswith("com.unity.modules.") for name in manifest["dependencies"])


@pytest.mark.unity
def test_nothing_that_breaks_under_il2cpp_or_mono_is_used(game):
    assert game.ListReferences("Roomlight.Core")["assemblies"] == ["netstandard"]
    banned = re.compile(
        r"System\.(Reflection|Activator|RuntimeTypeHandle|Linq\.Expressions|Dynamic|Net\.Http)|ApplicationProtocol"
    )
    for assembly in ("Roomlight.Core", "Roomlight", "Roomlight.Meta"):
        used = game.ListReferences(assembly)
        # The compiler marks every indexer with this attribute, which nothing reads at run time.
        types = set(used["types"]) - {"System.Reflection.DefaultMemberAttribute"}
        assert not list(filter(banned.search, types))
        assert not used["nativeCalls"] or assembly == "Roomlight.Core"


@pytest.mark.unity
def test_the_manual_names_every_public_member(game):
    manual = (PACKAGE.parents[1] / "docs/unity.md").read_text("utf-8")
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`+([^`]+)`+", manual))))
    for assembly in ("Roomlight.Core", "Roomlight", "Roomlight.Meta"):
        assert set(game.ListPublicNames(assembly)) - documented == set()


def list_types(directory):
    source = "".join(path.read_text("utf-8") for path in directory.rglob("*.cs"))
    return set(re.findall(r"^ *(?:\w+ )*(?:class|struct|enum|interface) (\w+)", source, re.MULTILINE))


@pytest.mark.unity
def test_it_compiles_in_the_newest_unity_whatever_type_names_unity_declares(compiler, program, tmp_path):
    """The stand-ins cannot list all of Unity's types, so each of the core's names gets a conflicting declaration.

    Only a `using Roomlight.Core;` inside the namespace block takes precedence over those.
    """
    names = list_types(PACKAGE / "Runtime/Core") - list_types(TESTS_DIRECTORY / "stand_ins")
    assert "Shot" in names
    conflicts_path = tmp_path / "Conflicts.cs"
    conflicts_path.write_text("".join(f"public static class {name} {{ }}\n" for name in sorted(names)))
    shutil.copy(program.with_name("Roomlight.Core.dll"), tmp_path)
    defines = [*OPTIONAL_SYMBOLS, "UNITY_6000_4_OR_NEWER"]
    compiler.build_stand_ins(tmp_path, defines, [conflicts_path])
    for name in ENGINE_ASSEMBLIES:
        compiler.build_assembly(name, tmp_path, defines)
