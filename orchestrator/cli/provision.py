"""tanglebed provision"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter


def provision(
    playbook: str,
    /,
    *,
    inventory: Annotated[Path | None, Parameter(name=["--inventory", "-i"])] = None,
) -> None:
    """Set up an inventory's hosts with Ansible. Run it again after a change to the inventory.

    Args:
        playbook: hornet makes a private Tangle of the hosts in the group hornet, and ray a Ray cluster
            of those in the groups ray and submitters.
        inventory: An Ansible inventory file. By default inventory/hosts.yml.
    """
    from rich.console import Console

    from orchestrator import provision as library
    from orchestrator.words import counted

    inventory = inventory or library.INVENTORY
    console = Console(stderr=True, markup=False, highlight=False, log_path=False)
    with console.status("working"):
        recap = library.provision(playbook, inventory, console.log)
    print(f"Set up {counted(recap.hosts, 'host')}, with {counted(recap.changes, 'change')}.")
    if playbook == "ray":
        print(f"Use it with: --address {inventory.with_name('cluster.yaml')}")
    else:
        print(f"Endpoints: {inventory.with_name('endpoints.toml')}")
