from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_setup_cfg_lists_every_package():
    config = ConfigParser()
    config.read(ROOT / "setup.cfg")
    folders = {path.parent.relative_to(ROOT) for path in (ROOT / "erpstat").rglob("*.py")}
    packages = {".".join(folder.parts) for folder in folders} | {"erpstat._data"}
    assert set(config["options"]["packages"].split()) == packages
