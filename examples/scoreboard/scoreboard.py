"""Counts how each environment's deployments end, and counts each deployment once."""

import argparse
import os
import signal
import sqlite3
import sys
from contextlib import closing

from confluent_kafka import Consumer, KafkaException
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

TOPIC = "slipway.deployment-status"

TABLES = """
CREATE TABLE IF NOT EXISTS handled (id TEXT, created_at TEXT, PRIMARY KEY (id, created_at));
CREATE TABLE IF NOT EXISTS scores (environment TEXT, state TEXT, total INTEGER, PRIMARY KEY (environment, state));
"""


def react(database, deployment):
    """Your own reaction goes here. What it writes to the database happens exactly once."""
    (total,) = database.execute(
        "INSERT INTO scores VALUES (:environment, :state, 1)"
        " ON CONFLICT DO UPDATE SET total = total + 1 RETURNING total",
        deployment,
    ).fetchone()
    return total


def handle(database, deployment):
    # None is a tombstone. Its row in `handled` stays, since a replay may still meet the snapshot before it.
    # Compaction may leave only the last snapshot, so look at what a snapshot says and not for a change between two.
    if deployment is None or deployment["finishedAt"] is None:
        return
    with database:  # One transaction: a crash leaves both the mark and the reaction, or neither.
        mark = (deployment["id"], deployment["createdAt"].isoformat())
        if database.execute("INSERT OR IGNORE INTO handled VALUES (?, ?)", mark).rowcount == 0:
            return
        total = react(database, deployment)
    print(deployment["environment"], deployment["state"], f"#{total}", deployment["id"], flush=True)


def follow(consumer, decode, database):
    context = SerializationContext(TOPIC, MessageField.VALUE)
    consumer.subscribe([TOPIC])
    while True:
        record = consumer.poll(1)
        if record is None:
            continue
        if record.error():
            raise KafkaException(record.error())
        handle(database, decode(record.value(), context))
        consumer.store_offsets(record)  # Only now, so that a crash repeats a record and never skips one.


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="It logs in as READER_USERNAME, with READER_PASSWORD.")
    parser.add_argument("--kafka", required=True, help="bootstrap servers")
    parser.add_argument("--registry", required=True, help="the schema registry's URL")
    parser.add_argument("--database", default="scoreboard.db", help="an SQLite file (default: %(default)s)")
    parser.add_argument("--group", default="scoreboard", help="the consumer group (default: %(default)s)")
    options = parser.parse_args()
    username, password = os.environ.get("READER_USERNAME", "reader"), os.environ.get("READER_PASSWORD")
    if not password:
        parser.error("set READER_PASSWORD; under `slipway up` it is reader.password in connection.json")
    for stop in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, lambda *_: sys.exit())

    settings = {
        "bootstrap.servers": options.kafka,
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "PLAIN",
        "sasl.username": username,
        "sasl.password": password,
        "group.id": options.group,
        "group.instance.id": "scoreboard",  # A restart takes over at once, without waiting for a session to expire.
        "isolation.level": "read_committed",
        "auto.offset.reset": "earliest",
        "enable.auto.offset.store": False,
        "auto.commit.interval.ms": 1000,
    }
    registry = SchemaRegistryClient({"url": options.registry, "basic.auth.user.info": f"{username}:{password}"})
    decode = AvroDeserializer(registry)
    with closing(sqlite3.connect(options.database)) as database, closing(Consumer(settings)) as consumer:
        database.executescript(TABLES)
        follow(consumer, decode, database)


if __name__ == "__main__":
    main()
