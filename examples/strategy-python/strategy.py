"""A strategy in Python: drop bursts of messages, and favour the triggers that have scored best.

    conan campaign --strategy-command "python3 strategy.py" --strategy-name bursts
"""

import json
import random
import sys

FIELDS = ("when", "role", "op", "message")

rng = None
best = {}  # a trigger's fields -> the highest fitness that it has given


def key(trigger):
    return tuple(trigger[field] for field in FIELDS)


def propose(space):
    # Only a message that has not gone yet can be dropped, and only calm traffic can match first.
    choices = [key(t) for t in space["traffic"] if t["when"] == "before" and t["calm"]]
    if not choices or "drop" not in space["faults"]:
        return {"done": True}
    untried = max(best.values(), default=0)
    [choice] = rng.choices(choices, weights=[1 + best.get(c, untried) for c in choices])
    trigger = dict(zip(FIELDS, choice), count=rng.randint(1, 200))
    return {"sequence": [{"trigger": trigger}, {"drop": {}}], "operator": "burst"}


def learn(proposal, outcome):
    trigger = key(proposal["sequence"][0]["trigger"])
    kept = not outcome["inconclusive"] and outcome["fitness"] > best.get(trigger, 0)
    if kept:
        best[trigger] = outcome["fitness"]
    return {"kept": kept}


for line in sys.stdin:
    request = json.loads(line)
    rng = rng or random.Random(request["seed"])
    if request["type"] == "next":
        reply = propose(request["space"])
    else:
        reply = learn(request["proposal"], request["outcome"])
    print(json.dumps(reply), flush=True)
