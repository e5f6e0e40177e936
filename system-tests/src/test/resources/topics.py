"""Slipway's topics through Confluent's own client: topics.py KAFKA REGISTRY COMMAND ARGUMENT..."""

import json
import os
import sys
import time
from contextlib import closing

from confluent_kafka import Consumer, KafkaError, KafkaException, OFFSET_BEGINNING, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

kafka, registry_url, command, *arguments = sys.argv[1:]
USERNAME, PASSWORD = os.environ["READER_USERNAME"], os.environ["READER_PASSWORD"]
CLUSTER = {
    "bootstrap.servers": kafka,
    "security.protocol": "SASL_PLAINTEXT",
    "sasl.mechanism": "PLAIN",
    "sasl.username": USERNAME,
    "sasl.password": PASSWORD,
}


def consumer_in(group):
    settings = {"isolation.level": "read_committed", "enable.partition.eof": True, "enable.auto.commit": False}
    return closing(Consumer({**CLUSTER, **settings, "group.id": group, "fetch.wait.max.ms": 20}))


def records(*topics):
    """All that is committed now."""
    with consumer_in("reader") as consumer:
        known = consumer.list_topics().topics
        unread = {(topic, partition) for topic in topics for partition in known[topic].partitions}
        consumer.assign([TopicPartition(*each, OFFSET_BEGINNING) for each in unread])
        while unread:
            record = consumer.poll()
            if not record.error():
                yield record
            elif record.error().code() == KafkaError._PARTITION_EOF:
                unread.discard((record.topic(), record.partition()))
            else:
                raise KafkaException(record.error())


def read(file, *topics):
    decode = AvroDeserializer(SchemaRegistryClient({"url": registry_url, "basic.auth.user.info": f"{USERNAME}:{PASSWORD}"}))
    found = [
        {
            "topic": record.topic(),
            "partition": record.partition(),
            "key": record.key().decode(),
            "value": decode(record.value(), SerializationContext(record.topic(), MessageField.VALUE)),
            "bytes": (record.key() + (record.value() or b"")).decode("latin-1") + repr(record.headers()),
        }
        for record in records(*topics)
    ]
    with open(file, "w") as out:
        json.dump(found, out, default=rfc3339)


def rfc3339(moment):
    return moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds").replace("+00:00", "Z")


def tombstone(topic, key):
    producer = Producer({**CLUSTER, "partitioner": "murmur2"})
    producer.produce(topic, key=key, value=None)
    producer.flush()


def compact(topic, key):
    """Hurries the broker's cleaner, and returns once it has left one record with this key."""
    admin = AdminClient(CLUSTER)
    (broker,) = admin.list_topics().brokers
    configure(admin, "topic", topic, {"segment.ms": "100", "min.cleanable.dirty.ratio": "0"})
    configure(admin, "broker", str(broker), {"log.cleaner.backoff.ms": "100"})
    producer = Producer(CLUSTER)
    while len(left := [record for record in records(topic) if record.key().decode() == key]) > 1:
        # The cleaner spares the segment that is being written, and only a write starts the next.
        producer.produce(topic, key="nothing", value=None, partition=left[0].partition())
        producer.flush()
        time.sleep(0.2)


def configure(admin, kind, name, settings):
    entries = [ConfigEntry(*each, incremental_operation=AlterConfigOpType.SET) for each in settings.items()]
    for change in admin.incremental_alter_configs([ConfigResource(kind, name, incremental_configs=entries)]).values():
        change.result()


def await_group(topic, group):
    """Returns once the group has committed all that is on the topic now."""
    last = {record.partition(): record.offset() for record in records(topic)}
    with consumer_in(group) as consumer:
        partitions = [TopicPartition(topic, partition) for partition in last]
        while any(each.offset <= last[each.partition] for each in consumer.committed(partitions)):
            time.sleep(0.1)


{"read": read, "tombstone": tombstone, "compact": compact, "await-group": await_group}[command](*arguments)
