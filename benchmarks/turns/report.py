"""The figures, as tables or as JSON."""

import json
from collections import defaultdict

import numpy as np


def percentile_ms(seconds, rank):
    return round(float(np.percentile(seconds, rank)) * 1000) if len(seconds) else None


def share(outcomes):
    return round(sum(outcomes) / len(outcomes), 3) if outcomes else None


def figures(tally):
    delays, by_topic = [delay for _, delay in tally.replies], defaultdict(list)
    for said, delay in tally.replies:
        by_topic[said.topic].append(delay)
    return {
        "replies": len(delays),
        "spoken_over": tally.spoken_over,
        "unanswered": len(tally.unanswered),
        "reply_p50_ms": percentile_ms(delays, 50),
        "reply_p95_ms": percentile_ms(delays, 95),
        "paused_values": len(tally.cut_offs),
        "cut_offs": share(tally.cut_offs),
        "overlaps": len(tally.lost),
        "yield_p50_ms": percentile_ms(tally.yields_s, 50),
        "backchannels_lost": share(tally.lost),
        "interruptions_missed": share(tally.missed),
        "reply_p50_ms_by_topic": {topic: percentile_ms(each, 50) for topic, each in sorted(by_topic.items())},
        "unanswered_turns": [said.text for said in tally.unanswered],
    }


def rows(tallies):
    order = sorted(tallies, key=lambda key: (*key[:2], key[2] != "sayback", key[2]))
    return [
        dict(zip(("stack", "turns", "system"), key, strict=True)) | figures(tallies[key]) for key in order
    ]


def as_json(tallies):
    """It ends with Sayback's form turns on local models, beside the better stock peer's."""
    table = rows(tallies)
    for row in table:
        print(json.dumps(row))
    local = {row["system"]: row for row in table if (row["stack"], row["turns"]) == ("local", "form")}
    if ours := local.pop("sayback", None):
        stock = [
            (row["reply_p50_ms"], name)
            for name, row in local.items()
            if "tuned" not in name and row["replies"]
        ]
        delay, name = min(stock, default=(None, None))
        print(json.dumps(ours | {"peer": name, "peer_reply_p50_ms": delay}))


def as_tables(tallies):
    table = rows(tallies)
    columns = list(table[0])[:-2]
    print(f"| {' | '.join(column.replace('_', ' ') for column in columns)} |\n{'|---' * len(columns)}|")
    for row in table:
        print(f"| {' | '.join('' if row[column] is None else str(row[column]) for column in columns)} |")
