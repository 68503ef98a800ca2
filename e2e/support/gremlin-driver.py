"""Uses the makers' Python driver as an application would, and prints what it saw as JSON."""
import json
import os
import sys
import uuid

from gremlin_python.driver import serializer
from gremlin_python.driver.client import Client
from gremlin_python.driver.driver_remote_connection import DriverRemoteConnection
from gremlin_python.driver.protocol import GremlinServerError
from gremlin_python.process.anonymous_traversal import traversal

url, source, missing, username = sys.argv[1:]


def use(make_serializer):
    def login(password=os.environ["PASSWORD"]):
        return {"username": username, "password": password, "message_serializer": make_serializer()}

    def refusal(its_source, **how):
        client = Client(url, its_source, pool_size=1, **login(**how))
        try:
            return client.submit("g.V().limit(1).count()").all().result()
        except GremlinServerError as error:
            return [error.status_code, error.status_message]
        finally:
            client.close()

    seen = {"wrongPassword": refusal(source, password="wrong")[0], "missing": refusal(missing)}

    client = Client(url, source, pool_size=2, **login())
    pending = [client.submit_async("n + 1", {"n": n}) for n in range(8)]
    seen["scripts"] = [one.result().all().result()[0] for one in pending]
    parts = list(client.submit("(1..100).toList()", request_options={"batchSize": 10}))
    seen["parts"] = [len(parts), sum(sum(part) for part in parts)]
    client.close()

    session = Client(url, source, session=str(uuid.uuid4()), **login())
    session.submit("kept = 41").all().result()
    seen["session"] = session.submit("kept + 1").all().result()
    session.close()

    remote = DriverRemoteConnection(url, source, pool_size=1, **login())
    g = traversal().with_remote(remote)
    text = str(uuid.uuid4())
    seen["transactions"] = []
    for end in ["rollback", "commit"]:
        tx = g.tx()
        within = tx.begin()
        for _ in range(2):
            within.add_v("note").property("text", text).iterate()
        before = g.V().has_label("note").values("text").is_(text).count().next()
        getattr(tx, end)()
        after = g.V().has_label("note").values("text").is_(text).count().next()
        seen["transactions"].append([end, before, after])
    remote.close()
    return seen


print(json.dumps([use(serializer.GraphBinarySerializersV1), use(serializer.GraphSONSerializersV3d0)]))
