from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from shared import assert_agrees

from teachkit.models import DistributionCenter

SHIFTS = ["day_shift", "evening_shift", "night_shift"]


@pytest.fixture(scope="module")
def month():
    model = DistributionCenter(seed=1, backlog_tolerance=10)
    return model, model.run(), model.log()


def test_orders_are_conserved_at_every_tick(month):
    model, data, log = month
    assert (len(data), data.time.iloc[-1]) == (43_200, datetime(2020, 5, 31, 8))
    assert (data.orders_received == data.orders_taken + data.backlog).all()
    assert (np.searchsorted(log.time[log.event == "pick"], data.time, side="right") == data.orders_taken).all()
    orders = model.orders()
    assert (orders.taken >= orders.received).sum() == data.orders_taken.iloc[-1]


def test_gaps_and_trips(month):
    model, _, log = month
    assert_agrees(model.orders().received.diff().dt.total_seconds()[1:], 30)
    assert_agrees(log.duration[log.event == "pick"], 60 + 4 * np.hypot(4, np.arange(-16, 17)).mean())
    assert set(log.duration[log.event == "wait"]) == {60}


def test_workers_keep_their_hours(month):
    log = month[2]
    arrivals = log[log.event == "arrive"]
    assert set(zip(arrivals["shift"], arrivals.time.dt.strftime("%H:%M:%S"), strict=True)) == {
        ("day", "08:00:00"), ("evening", "16:00:00"), ("night", "00:00:00")
    }  # fmt: skip
    for _, own in log[~log.event.isin(["added", "removed"])].groupby("worker"):
        since_arrival = own.time - own.time.where(own.event == "arrive").ffill()
        assert ((since_arrival >= pd.Timedelta(hours=8)) == (own.event == "leave")).all()
        assert ((own.time.diff().shift(-1).dt.total_seconds() - own.duration).dropna().abs() < 1e-6).all()


def test_staffing_follows_the_two_tolerances(month):
    _, data, log = month
    assert min(data.workers_added.iloc[-1], data.workers_removed.iloc[-1]) > 5
    for end in range(480, 43_201, 480):
        before, after, name = data.iloc[end - 2], data.iloc[end - 1], SHIFTS[(end // 480 - 1) % 3]
        own = log[(log["shift"] == name[:-6]) & log.time.between(after.time - pd.Timedelta(hours=8), after.time)]
        idle = own.duration[own.event == "wait"].sum() / (before[name] * 8 * 3600)
        added, removed = (after[each] - before[each] for each in ("workers_added", "workers_removed"))
        taken_at_that_moment = ((log.time == after.time) & (log.event == "pick")).sum()
        assert (added, removed) == (after.backlog + taken_at_that_moment > 10, idle > 0.2)
        assert after[name] - before[name] == added - removed


def test_a_shift_never_drops_below_one_worker():
    model = DistributionCenter(seed=1, mean_order_interval=60, backlog_tolerance=200, waiting_tolerance=0)
    vars(model)["mean_order_interval"] = 3000.0  # so idle that even a lone worker would be let go
    assert model.run(1440 * 10)[SHIFTS].iloc[-1].tolist() == [1, 1, 1]
