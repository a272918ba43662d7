"""A host is dropped part way through a wall-clock run whose time the test moves."""

import numpy as np
import polars as pl
import pytest

from orchestrator.engine.actor import Handover
from orchestrator.engine.clocks import combined, run_virtual
from orchestrator.engine.host import Host, place
from orchestrator.engine.inquest import inquest
from orchestrator.engine.local import run_here
from orchestrator.engine.realtime import Contact
from orchestrator.results.evidence import Evidence
from orchestrator.results.tables import Results
from orchestrator.results.testimony import Usage
from orchestrator.results.verdict import describe
from tests.helpers import plan_of

SCENARIO = {
    "clock": "wall",
    "network": {"peers": 30, "degree": 10, "loss": 0.01},
    "workload": {"transactions": 300, "rate": 15.0, "invalid": 5, "double_spends": 12},
}
LOST, AT = range(10, 20), 8.0


def run_and_lose_a_host(plan, noticed_at=12.0, heard=None):
    hosts = {index: Host(plan, place(30, 3), index) for index in range(3)}

    def advance(until):
        if until > AT:
            hosts.pop(1, None)
        for outbox in [host.advance(until, now=until) for host in hosts.values()]:
            for index in outbox.keys() & hosts.keys():
                hosts[index].accept(outbox[index])
        return combined(host.status for host in hosts.values())

    def watch(round):
        for host in hosts.values() if round == noticed_at else []:
            host.write_off(LOST)

    run_virtual(plan, advance, watch)
    handovers = {}
    for index, host in hosts.items():
        end, testimony = host.status.rounds, host.testify()
        contacts = {1: Contact(AT - index / 10, []), 2 - index: heard or Contact(end, [])}
        handovers[index] = Handover(
            testimony._replace(usage=testimony.usage._replace(host=f"pi-{index}")), end, contacts
        )
    posts = [Usage(f"pi-{index}", 1, 4, 10) for index in range(3)]
    return Results(Evidence(plan, inquest(posts, handovers)))


@pytest.mark.parametrize("protocol", ["allc", "fpc", "none"])
def test_its_peers_count_as_crashed_and_what_they_never_issued_is_left_out(protocol):
    split = {} if protocol == "none" else {"workload__split": 0.9}
    plan = plan_of(SCENARIO, voting__protocol=protocol, **split)
    results, schedule = run_and_lose_a_host(plan), plan.setup.schedule
    table = results.transactions

    from_lost = np.isin(schedule.issuer, LOST)
    survivors = table.filter(~pl.col("issuer").is_in(LOST))
    assert survivors["issuer"].to_list() == schedule.issuer[~from_lost][1:].tolist()
    assert survivors["issued_s"].to_numpy() == pytest.approx(schedule.time[~from_lost][1:], abs=0.051)
    before = [(from_lost & (schedule.time < time)).sum() for time in (AT - 1, AT)]
    assert before[0] <= len(table) - len(survivors) <= before[1]
    assert table["tx"].to_list() == list(range(1, len(table) + 1))
    links = table.select("issued_s", parent=pl.col("parents").str.split(" ").cast(pl.List(int))).explode(
        "parent"
    )
    waits = links["issued_s"] - np.append(0, table["issued_s"])[links["parent"]]
    assert waits.min() >= 0
    assert waits.median() < 1  # Parents are numbered anew too.
    pairs = table.drop_nulls("conflict").group_by("conflict").agg(pl.len(), pl.col("issued_s").n_unique())
    assert set(pairs.drop("conflict").rows()) == {(2, 1)}

    assert table["confirmed_peers"].max() == 20
    assert results.peers.filter(~pl.col("alive"))["peer"].to_list() == list(LOST)
    assert results.peers["ledger_digest"].is_null().to_list() == [peer in LOST for peer in range(30)]
    assert results.faults.rows() == [("crash", False, AT, None, 10, "pi-1")]
    assert results.resources["cpu_s"].is_null().to_list() == [False, True, False]
    assert "The run lost 10 peers on pi-1 at 8 s. They count as crashed." in describe(
        results.metrics, results, 1.0
    )
    if protocol != "none":
        assert (results.verdict, results.metrics["confirmed_rate"]) == ("pass", 1)
        assert results.metrics["rounds"] == table["last_decided_s"].max()


@pytest.mark.parametrize("protocol", ["fpc", "none"])
def test_the_time_that_it_takes_to_notice_a_loss_changes_no_figure(protocol):
    plan = plan_of(SCENARIO, voting__protocol=protocol, tips__selector="weighted", workload__double_spends=0)
    soon, late = (run_and_lose_a_host(plan, noticed_at) for noticed_at in (9, 45))
    assert soon.metrics == late.metrics
    assert soon.timeline.equals(late.timeline)


def test_a_hidden_chain_dies_with_its_machine():
    attack = {"strategy": "parasite-chain", "share": 0.03, "start": 2.0}
    plans = (plan_of(SCENARIO, attacks=[attack], seed=seed, voting__protocol="fpc") for seed in range(30))
    plan = next(plan for plan in plans if plan.setup.roles[0].peers[0] in LOST)
    schedule = plan.setup.schedule
    assert ((schedule.added_by == 0) & (schedule.time < AT)).sum() > 2
    in_the_open = (
        (schedule.issuer == plan.setup.roles[0].peers[0]) & (schedule.added_by != 0) & (schedule.time < AT)
    ).sum()
    assert (~run_and_lose_a_host(plan).transactions["honest"]).sum() <= in_the_open + 1


def test_the_last_of_many_actors_can_be_lost():
    plan = plan_of(
        network__peers=102, workload__transactions=5, tips__selector="uniform", voting__max_rounds=1
    )
    *survivors, last = run_here(plan, hosts=102)
    lost = last._replace(record=None, usage=Usage("pi", 1, 4, 1, lost_s=0.5))
    assert Results(Evidence(plan, [*survivors, lost])).resources["lost_s"][101] == 0.5


def test_silence_between_survivors_is_a_partition():
    results = run_and_lose_a_host(plan_of(SCENARIO), heard=Contact(15.0, [(2.0, 6.0), (5.0, 7.0)]))
    assert results.faults.filter(kind="partition").drop("kind").rows() == [
        (False, 2.0, 7.0, 10, "pi-0 pi-2"),
        (False, 15.0, None, 10, "pi-0 pi-2"),
    ]
