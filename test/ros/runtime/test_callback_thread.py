import threading

import pytest
from std_msgs.msg import String
from std_srvs.srv import Trigger
from support.graph import PATIENCE

from robotic_arm_ik.ros.runtime import rclpy_internals
from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.runtime.node import NEWEST


@pytest.fixture(params=["private interfaces", "public interfaces"])
def thread(probe, request, monkeypatch):
    if request.param == "public interfaces":
        monkeypatch.setattr(rclpy_internals, "_IMPLEMENTATION", "rclpy.gone")
    probe.node.threads = []
    yield CallbackThread(probe.node, "side")
    assert probe.node.threads[0].end()


def test_a_busy_thread_holds_up_only_its_own_callbacks(probe, thread):
    node, threads, release = probe.node, [], threading.Event()

    def block(_):
        threads.append(threading.current_thread().name)
        release.wait(PATIENCE)

    def answer(_, response):
        response.success = True
        return response

    node.create_subscription(String, "work", block, 10, callback_group=thread)
    node.create_service(Trigger, "in_thread", answer, callback_group=thread)
    node.create_service(Trigger, "outside", answer)
    thread.start()
    probe.trigger("in_thread")
    probe.publisher(String, "work").publish(String())
    assert probe.wait(lambda: threads) == ["probe/side"]
    client = node.create_client(Trigger, "in_thread")
    probe.wait(client.service_is_ready)
    queued = client.call_async(Trigger.Request())
    probe.trigger("outside")
    assert not queued.done()
    release.set()
    probe.wait(queued.done)


def test_a_publisher_whose_qos_does_not_fit_is_noticed(probe, thread):
    subscription = probe.node.create_subscription(String, "work", print, 10, callback_group=thread)
    noticed = []
    for event in subscription.event_handlers:
        event.callback = noticed.append
    thread.start()
    probe.publisher(String, "work", NEWEST, listeners=0)
    assert probe.wait(lambda: noticed)[0].total_count == 1
