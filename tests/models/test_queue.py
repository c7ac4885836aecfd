import math

import numpy as np
import pytest
import simpy
from shared import assert_agrees

from teachkit import ParameterError, panels
from teachkit.models import Queue


class Steady(Queue):
    def service_time(self):
        return 1 / self.service_rate


def test_erlangs_formula_gives_the_known_values():
    assert round(Queue().exact()["mean_wait"], 4) == 1.0787
    one = Queue(arrival_rate=3, service_rate=4, servers=1).exact()
    assert one.to_dict() == pytest.approx({"mean_wait": 0.75, "waiting": 2.25, "busy": 0.75, "chance_of_waiting": 0.75})


@pytest.mark.parametrize(("load", "servers"), [(1, 2), (7, 10), (950, 1000)])
def test_it_equals_the_textbooks_sum_in_whole_numbers(load, servers):
    terms = [load**count * (math.factorial(servers) // math.factorial(count)) for count in range(servers + 1)]
    full = terms.pop() * servers
    chance = full / (full + (servers - load) * sum(terms))
    assert Queue(arrival_rate=load, servers=servers).exact()["chance_of_waiting"] == pytest.approx(chance)


@pytest.mark.slow
def test_long_runs_agree_with_the_formula():
    runs = [Queue(warm_up=100, seed=seed).run(3000) for seed in range(30)]
    exact = Queue().exact()
    assert_agrees([run["mean_wait"].iloc[-1] for run in runs], exact["mean_wait"])
    for name in ("waiting", "busy"):
        assert_agrees([run[name][100:].mean() for run in runs], exact[name])


def test_simpy_gives_the_same_customers_the_same_waits():
    model, clock, waits = Queue(seed=1), simpy.Environment(), []
    model.run(200)
    servers = simpy.Resource(clock, 3)

    def visit(arrived, work):
        yield clock.timeout(arrived)
        with servers.request() as turn:
            yield turn
            waits.append(clock.now - arrived)
            yield clock.timeout(work)

    for each in model.customers().itertuples():
        clock.process(visit(each.arrived, each.work))
    clock.run()
    assert model.customers()["wait"].tolist() == pytest.approx(waits)
    assert max(waits) > 1


def test_the_warm_up_is_left_out_of_the_mean_alone():
    model = Queue(warm_up=20, seed=1)
    data, customers = model.run(50), model.customers()
    assert data["mean_wait"][:20].isna().all()
    assert data["mean_wait"].iloc[-1] == pytest.approx(customers["wait"][customers["arrived"] >= 20].mean())
    assert data["served"].iloc[-1] == (customers.sum(axis=1) <= 50).sum()


def test_one_seed_sends_the_same_people_to_any_design():
    slow, quick = Queue(seed=1), Queue(servers=2, service_rate=1.5, seed=1)
    for model in (slow, quick):
        model.run(50)
    one, other = slow.customers()[:80], quick.customers()[:80]
    assert one["arrived"].equals(other["arrived"])
    assert np.allclose(one["work"], 1.5 * other["work"])


@pytest.mark.parametrize(
    ("model", "words"),
    [(Steady(), "changes service_time"), (Queue(servers=2), "never settles"), (Queue(service_rate=0.8), "most 2.4")],
)
def test_the_formula_says_when_it_does_not_apply(model, words):
    with pytest.raises(ValueError, match=words):
        model.exact()
    panel = panels.queue(model)
    panel.buttons["Step"].click()
    assert words in panel._view.monitors.value
    panel.close()


def test_the_panel_keeps_the_formulas_answer_until_the_first_tick():
    panel = panels.queue(Queue(seed=1))
    assert "1.08" not in panel._view.monitors.value
    assert [trace["kind"] for trace in panel._view.screen.charts[1]["traces"]] == ["line"]
    panel.buttons["Step"].click()
    assert "1.08" in panel._view.monitors.value
    assert [trace["kind"] for trace in panel._view.screen.charts[1]["traces"]] == ["line", "level"]
    panel.close()


@pytest.mark.parametrize(("limit", "words"), [("LONGEST_LINE", "raise service_rate"), ("MOST_CUSTOMERS", "shorter")])
def test_a_run_that_would_fill_the_memory_is_refused(monkeypatch, limit, words):
    monkeypatch.setattr(f"teachkit.models.queue.{limit}", 50)
    model = Queue(servers=1, seed=1)
    with pytest.raises(ParameterError, match=words):
        model.run(500)
    assert len(model.data) > 10
