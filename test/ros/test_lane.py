import threading

import pytest
from std_msgs.msg import String
from std_srvs.srv import Trigger
from support.graph import PATIENCE

from robotic_arm_ik.ros.lane import Lane
from robotic_arm_ik.ros.node import NEWEST


@pytest.fixture
def lane(probe):
    probe.node.lanes = []
    yield Lane(probe.node, "side")
    assert probe.node.lanes[0].end()


def test_a_busy_lane_holds_up_only_its_own(probe, lane):
    node, threads, release = probe.node, [], threading.Event()

    def block(_):
        threads.append(threading.current_thread().name)
        release.wait(PATIENCE)

    def answer(_, response):
        response.success = True
        return response

    node.create_subscription(String, "work", block, 10, callback_group=lane)
    node.create_service(Trigger, "in_lane", answer, callback_group=lane)
    node.create_service(Trigger, "outside", answer)
    lane.start()
    probe.trigger("in_lane")
    probe.publisher(String, "work").publish(String())
    assert probe.wait(lambda: threads) == ["probe/side"]
    client = node.create_client(Trigger, "in_lane")
    probe.wait(client.service_is_ready)
    queued = client.call_async(Trigger.Request())
    probe.trigger("outside")
    assert not queued.done()
    release.set()
    probe.wait(queued.done)


def test_a_publisher_whose_qos_does_not_fit_is_noticed(probe, lane):
    subscription = probe.node.create_subscription(String, "work", print, 10, callback_group=lane)
    noticed = []
    for event in subscription.event_handlers:
        event.callback = noticed.append
    lane.start()
    probe.publisher(String, "work", NEWEST, listeners=0)
    assert probe.wait(lambda: noticed)[0].total_count == 1
