"""An Ansible module: starts or stops systemd units in turn, for now and after a reboot, in one call."""

from ansible.module_utils.basic import AnsibleModule


def switch(module: AnsibleModule, unit: str, on: bool) -> bool:
    """Returns whether anything changed."""

    def systemctl(*arguments: str) -> str:
        return str(module.run_command(["systemctl", *arguments, "--", unit], check_rc=True)[1]).strip()

    if relinked := (systemctl("show", "--value", "--property=UnitFileState") == "enabled") != on:
        systemctl("enable" if on else "disable")
    state = systemctl("show", "--value", "--property=ActiveState")
    if switched := state not in (("active", "activating") if on else ("inactive", "failed")):
        systemctl("start" if on else "stop")
    return relinked or switched


def main() -> None:
    module = AnsibleModule(
        {
            "names": {"type": "list", "elements": "str", "required": True},
            "running": {"type": "bool", "required": True},
        }
    )
    changed = [unit for unit in module.params["names"] if switch(module, unit, module.params["running"])]
    module.exit_json(changed=bool(changed), units=changed)


if __name__ == "__main__":
    main()
