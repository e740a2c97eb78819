import threading

from support.graph import PATIENCE

from robotic_arm_ik.ros.lane import Lane


def test_a_lane_leaves_the_nodes_other_callbacks_alone(probe):
    node, ran, lane_ran = probe.node, {}, threading.Event()
    node.lanes = []
    lane = Lane(node, "side")

    def guard(name, group=None):
        def note():
            ran[name] = threading.current_thread().name
            if group is lane:
                lane_ran.set()

        return node.create_guard_condition(note, group)

    first, second, in_lane = guard("first"), guard("second"), guard("in lane", lane)
    lane.start()
    first.trigger()
    second.trigger()
    probe.wait(lambda: "first" in ran)  # the second is now due, and not yet taken
    in_lane.trigger()
    assert lane_ran.wait(PATIENCE)
    probe.wait(lambda: len(ran) == 3)
    assert node.lanes[0].end()
    ours = threading.current_thread().name
    assert ran == {"first": ours, "second": ours, "in lane": "probe/side"}
