"""Runs the bundled playbooks through ansible-runner."""

import os
import sysconfig
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from orchestrator.errors import InputError, RunError, choices
from orchestrator.extras import require

PLAYBOOKS = ("hornet", "ray")
INVENTORY = Path("inventory/hosts.yml")

# A wheel has the playbooks inside the package, and a checkout has them beside it.
_PACKAGE = Path(__file__).parent
HOME = _PACKAGE if (_PACKAGE / "playbooks").is_dir() else _PACKAGE.parent

# How the names begin of the tasks that turn down bad input, before anything has changed.
_CHECKS = ("Require ", "Refuse ")


class Recap(NamedTuple):
    hosts: int
    changes: int


class _Failure(NamedTuple):
    task: str
    reason: str


def provision(
    playbook: str, inventory: Path = INVENTORY, announce: Callable[[str], None] = lambda task: None
) -> Recap:
    """`announce` gets the name of each task as it begins."""
    if playbook not in PLAYBOOKS:
        raise InputError(f"there is no playbook {playbook}; {choices(playbook, PLAYBOOKS)}")
    if not inventory.is_file():
        raise InputError(f"{inventory} is not a file. Name an inventory of your hosts with -i")
    require("provision")
    import ansible_runner

    watcher, stop = _Watcher(announce), threading.Event()
    # In a thread, so that Ctrl-C reaches this one, which has Ansible ended before it leaves.
    with tempfile.TemporaryDirectory(prefix="tanglebed-") as scratch, ThreadPoolExecutor(1) as pool:
        try:
            runner = pool.submit(
                ansible_runner.run,
                playbook=str(HOME / "playbooks" / f"{playbook}.yml"),
                inventory=str(inventory.absolute()),
                project_dir=str(Path.cwd()),
                private_data_dir=scratch,
                envvars=_environment(),
                settings={"pexpect_timeout": 1},
                event_handler=watcher,
                cancel_callback=stop.is_set,
                quiet=True,
            ).result()
        finally:
            stop.set()
    if runner.rc:
        raise watcher.error()
    return watcher.recap


def _environment() -> dict[str, str]:
    defaults = {
        "ANSIBLE_HOST_KEY_CHECKING": "True",  # which ansible-runner would turn off
        "ANSIBLE_NOCOLOR": "True",
    }
    if not Path("ansible.cfg").exists():
        defaults["ANSIBLE_CONFIG"] = str(HOME / "ansible.cfg")
    return {name: os.environ.get(name, value) for name, value in defaults.items()} | {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
        # Nobody would see a question from SSH, so it is declined instead of waiting for ever.
        "SSH_ASKPASS": "false",
        "SSH_ASKPASS_REQUIRE": "force",
    }


class _Watcher:
    def __init__(self, announce: Callable[[str], None]) -> None:
        self.recap = Recap(0, 0)
        self._announce = announce
        self._failures: dict[str, _Failure] = {}  # each host's last, since a playbook may explain one
        self._remarks: list[str] = []  # what Ansible said outside any task

    def __call__(self, event: dict[str, Any]) -> bool:
        data = event.get("event_data", {})
        match event["event"]:
            case "playbook_on_task_start":
                self._announce(data["task"])
            case "runner_on_failed" | "runner_on_unreachable":
                self._failures[data["host"]] = _Failure(data["task"], _reason(data["res"]))
            case "playbook_on_stats":
                self.recap = Recap(
                    len(data["processed"].keys() - {"localhost"}), sum(data["changed"].values())
                )
            case "error" | "verbose":
                self._remarks.append(event.get("stdout", ""))
        return False  # Do not store the event.

    def error(self) -> Exception:
        if not self._failures:
            return RunError("Ansible failed:\n" + "\n".join(self._remarks[-20:]))
        hosts: dict[_Failure, list[str]] = {}
        for host, failure in sorted(self._failures.items()):
            hosts.setdefault(failure, []).append(host)
        text = "\n".join(
            f'{", ".join(names)}, at "{task}":\n{reason}' for (task, reason), names in hosts.items()
        )
        refused = all(failure.task.startswith(_CHECKS) for failure in hosts)
        return InputError(text) if refused else RunError(text)


def _reason(result: dict[str, Any]) -> str:
    failed = (item for item in result.get("results", []) if item.get("failed") or item.get("unreachable"))
    result = next(failed, result)
    return "\n".join(str(result[key]).strip() for key in ("msg", "stderr") if result.get(key))
