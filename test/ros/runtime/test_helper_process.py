import os

from robotic_arm_ik.ros.runtime.helper_process import HelperProcess


def test_a_helper_stands_back_within_our_session_but_ctrl_c_does_not_reach_it():
    helper = HelperProcess("answers", niceness=1)
    assert helper.call(os.nice, 0) == min(os.nice(0) + 1, 19)
    assert helper.call(os.getsid, 0) == os.getsid(0)
    assert helper.call(os.getpgrp) != os.getpgrp()
