"""Reports in Chromium, with no network."""

import contextlib
import shutil

import networkx as nx
import pytest
from playwright.sync_api import expect, sync_playwright

import orchestrator
from tests.helpers import tanglebed
from tests.report.folders import BUSY, SCRIPT, copy, edit_json, parents, rows

pytestmark = pytest.mark.browser

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
NODE = ["--pow-score", "2", "--sizes", "2000,3000", "--repeats", "2", "--wait", "0"]
TRIALS = {
    "collect": (NODE, "latency_s-by-blocks"),
    "compare": ([*NODE, "--policies", "max,planned"], "savings"),
    "online": (NODE, "learning"),
    "train": (["--hyper", "episodes=200"], "reward"),
    "tune": (["--hyper", "episodes=50", "--candidates", "3"], "reward-by-batch"),
}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "These tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    """Made in other processes, as Playwright keeps an event loop running in this one."""
    folder = tmp_path_factory.mktemp("trials")

    def make(command):
        done = tanglebed("trials", command, *TRIALS[command][0], "--out", command, cwd=folder)
        assert done.returncode == 0, done.stderr
        return folder / command

    return make


@contextlib.contextmanager
def opened(browser, folder, width=1160, query=""):
    report, trouble, requests = orchestrator.report(folder), [], []
    page = browser.new_page(offline=True, viewport={"width": width, "height": 900})
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: trouble.append(what))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.path.as_uri() + query)
    expect(page.locator("h1")).to_have_text(report.sentence)
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.close()
    assert (trouble, requests) == ([], [report.path.as_uri() + query])


def explorer(page, expression):
    page.wait_for_selector("#dag-confirmed:not(:empty)")
    return page.locator("#dag-canvas").evaluate(
        f"({{ explorer: {{ view, drawing, blocks }} }}) => {expression}"
    )


def picture(page):
    return page.locator("#dag-canvas").evaluate("canvas => canvas.toDataURL()")


def slide(page, time):
    page.locator("#dag-time").fill(str(time))


def test_the_slider_shows_what_the_tables_say_of_each_moment(browser, busy, tmp_path):
    transactions, timeline = rows(busy / "transactions.csv"), rows(busy / "timeline.csv")
    peers = sum(row["role"] == "honest" and row["alive"] for row in rows(busy / "peers.csv"))
    with opened(browser, copy(busy, tmp_path)) as page:
        expect(page.locator("#name")).to_have_text(SCRIPT)
        assert explorer(page, "view.time") == timeline[-1]["time_s"]
        pictures = set()
        for moment in (timeline[2], timeline[21], timeline[34], timeline[-1]):
            slide(page, f"{moment['time_s']:g}")
            issued = [row for row in transactions if row["issued_s"] <= moment["time_s"]]
            decided = [row for row in issued if (row["last_decided_s"] or 1e9) <= moment["time_s"]]
            counts = {
                "tip": moment["tips"],
                "attacker": sum(not row["honest"] for row in issued),
                "confirmed": sum(row["confirmed_peers"] == peers for row in decided),
                "rejected": sum(row["rejected_peers"] == peers for row in decided),
                "disputed": sum(bool(row["confirmed_peers"] and row["rejected_peers"]) for row in decided),
            }
            assert {name: int(page.inner_text(f"#dag-{name}")) for name in counts} == counts
            assert explorer(page, "drawing.visible().at(-1)") == len(issued)
            pictures.add(picture(page))
        assert len(pictures) == 4
        assert all(counts.values())

        page.click("#dag-play")
        expect(page.locator("#dag-clock")).not_to_have_text(f"{timeline[-1]['time_s']:.2f} s")
        page.get_by_role("button", name="Pause").click()


def test_a_click_lights_up_a_transactions_past_and_future(browser, busy, tmp_path):
    transactions = rows(busy / "transactions.csv")
    graph = nx.DiGraph((int(row["tx"]), parent) for row in transactions for parent in parents(row))
    tx = next(tx for tx in range(90, 120) if len(nx.ancestors(graph, tx)) > 50)
    with opened(browser, copy(busy, tmp_path)) as page:
        x, y = explorer(page, f"drawing.point({tx})")
        plain = picture(page)
        page.click("#dag-canvas", position={"x": x, "y": y})
        past, future = nx.descendants(graph, tx), nx.ancestors(graph, tx)
        assert list(map(set, explorer(page, "[[...view.past], [...view.future]]"))) == [past, future]
        expect(page.locator("#dag-details")).to_contain_text(f"Transaction {tx}, ")
        expect(page.locator("#dag-details")).to_contain_text(
            f"{len(past)} blocks (blue), and its future {len(future)} "
        )
        assert picture(page) != plain

        slide(page, 15)
        assert set(explorer(page, "[...view.future]")) == {
            tx for tx in future if transactions[tx - 1]["issued_s"] <= 15
        }
        slide(page, f"{explorer(page, 'blocks.end_s'):g}")
        page.locator("#dag-canvas").press("Escape")
        assert picture(page) == plain


def test_the_dag_zooms_and_moves(browser, busy, tmp_path):
    with opened(browser, copy(busy, tmp_path)) as page:
        span = explorer(page, "view.span")
        page.click("#dag-in")
        assert explorer(page, "view.span") == pytest.approx(span / 1.6)
        page.click("#dag-out")
        left = explorer(page, "view.left")
        page.hover("#dag-canvas")
        page.mouse.down()
        page.hover("#dag-canvas", position={"x": 300, "y": 200})
        page.mouse.up()
        assert explorer(page, f"[view.left > {left} + 20, view.chosen]") == [True, None]
        page.mouse.wheel(0, -300)
        page.wait_for_timeout(300)
        assert explorer(page, "view.span") < span * 0.9


def test_100_000_transactions_fit_in_10_mb_and_any_can_be_found(browser, tmp_path):
    changes = {
        "workload.transactions": 100_000,
        "workload.rate": 500.0,
        "network.peers": 10,
        "tips.parents": 8,
    }
    results = orchestrator.run(BUSY | {"faults": []}, changes, out=tmp_path, actors=0)
    with opened(browser, tmp_path) as page:
        assert explorer(page, "[blocks.count, drawing.visible().length < 200]") == [100_039, True]
        page.fill("#dag-find", "99000")
        page.press("#dag-find", "Enter")
        approved = results.transactions["parents"][98_999].replace(" ", ", ")
        expect(page.locator("#dag-details")).to_contain_text(f"approves {approved}.")
        assert explorer(page, "drawing.visible().includes(99000)")
    assert (tmp_path / "report.html").stat().st_size < 10_000_000


def test_a_sweeps_cell_tells_the_pointer_its_interval(browser, grid, tmp_path):
    with opened(browser, copy(grid, tmp_path)) as page:
        page.locator("#forked_rate-map-by-attacks-0-share .mark-rect.role-mark > path").first.hover()
        row = rows(grid / "aggregate.csv")[0]
        shares = [f"{row[f'forked_rate{end}'] * 100:.3g}%" for end in ("", "_low", "_high")]
        expect(page.locator("#hint")).to_have_text(
            "allc, attacks.0.share = 0.3: {} ({} to {})".format(*shares)
        )


@pytest.mark.parametrize("command", TRIALS)
def test_real_trials_of_every_kind(browser, trials, command):
    with opened(browser, trials(command)) as page:
        expect(page.locator(f"#{TRIALS[command][1]} svg")).to_be_visible()


def test_a_link_on_a_narrow_screen_and_an_interrupted_run(browser, busy, tmp_path):
    folder = copy(busy, tmp_path)
    with opened(browser, folder, width=400, query="?time=12&tx=40") as page:
        assert explorer(page, "[view.time, view.chosen]") == [12, 40]
    edit_json(folder / "run.json", status="interrupted")
    with opened(browser, folder) as page:
        expect(page.locator("h1")).to_contain_text("interrupted")
