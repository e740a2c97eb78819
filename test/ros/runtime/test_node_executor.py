"""A node's own thread follows its entities as they come and go."""

import threading

import pytest
import rclpy
from std_msgs.msg import String
from std_srvs.srv import Trigger

from robotic_arm_ik.ros.runtime.process import SpinThread


@pytest.fixture
def node(probe, namespace):
    node = rclpy.create_node("spun", context=probe.context, namespace=namespace)
    spinner = SpinThread.of(node)
    yield node
    assert spinner.end()
    node.executor.shutdown()
    node.destroy_node()


def test_a_subscription_that_is_made_and_destroyed_while_it_spins(node, probe):
    heard = []

    def once(message):
        heard.append(message.data)
        node.destroy_subscription(subscription)

    subscription = node.create_subscription(String, "words", once, 10)
    publisher = probe.publisher(String, "words")
    for word in ("first", "second"):
        publisher.publish(String(data=word))
    probe.wait(lambda: not publisher.get_subscription_count())
    assert heard == ["first"]


def test_no_task_or_guard_is_lost_beside_a_fast_timer(node, probe):
    ticks, done = [], threading.Semaphore(0)
    timer = node.create_timer(0.0005, lambda: ticks.append(None))
    guard = node.create_guard_condition(done.release)
    for turn in range(600):
        if turn == 300:
            probe.wait(lambda: ticks)
            node.destroy_timer(timer)  # from here on, nothing else ends a wait
        if turn % 3:
            guard.trigger()
        else:
            node.executor.create_task(done.release)
        assert done.acquire(timeout=10)


def test_a_client_gets_its_answer(node, probe):
    probe.node.create_service(Trigger, "ask", lambda _, __: Trigger.Response(message="yes"))
    client, answers = node.create_client(Trigger, "ask"), []
    probe.wait(client.service_is_ready)

    def ask():
        answer = client.call_async(Trigger.Request())
        answer.add_done_callback(lambda future: answers.append(future.result().message))

    node.executor.create_task(ask)
    assert probe.wait(lambda: answers) == ["yes"]
