from robotic_arm_ik.execution.request import Request as Request
from robotic_arm_ik.planning.outcome import Outcome as Outcome
from robotic_arm_ik.planning.outcome import RefusalError as RefusalError
from robotic_arm_ik.planning.outcome import State as State
