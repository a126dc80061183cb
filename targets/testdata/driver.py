"""A workload driver for examples/kv. Conan starts one for each node: python3 driver.py HOST:PORT"""

import http.client
import json
import sys
import threading
import urllib.parse

printing = threading.Lock()


def call(request):
    kind = request["kind"]
    query = urllib.parse.urlencode({name: request.get(name, "") for name in ("key", "value", "expect")})
    connection = http.client.HTTPConnection(sys.argv[1], timeout=request["timeout_ms"] / 1000)
    try:
        connection.request("GET" if kind in ("get", "status") else "POST", f"/{kind}?{query}")
        response = connection.getresponse()
        body = response.read().decode()
    except (OSError, http.client.HTTPException) as error:
        return {"outcome": "unknown", "error": repr(error)}
    finally:
        connection.close()
    if response.status != 200:
        # This server answers 503 only before a request reaches its log.
        return {"outcome": "failed" if response.status == 503 else "unknown", "error": f"{response.status} {body}"}
    answer = json.loads(body)
    if kind == "status":
        return {"outcome": "ok", "leader": answer["role"] == "Leader", "term": answer["term"]}
    return {"outcome": "ok", "read": answer.get("value", ""), "swapped": answer.get("swapped", False)}


def serve(request):
    reply = json.dumps({"id": request["id"], **call(request)})
    with printing:
        print(reply, flush=True)


# A thread for each request, so that a write that hangs holds up no other call.
for line in sys.stdin:
    threading.Thread(target=serve, args=(json.loads(line),), daemon=True).start()
