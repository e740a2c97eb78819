"""The usual request on a common arm, with eight branches or eight targets in each instruction.

This takes a whole pose that is near no singularity and no joint limit. It leaves any other pending,
for `closed_form` to solve branch by branch, with all the care that takes.

The numbers are float64, which `base.jit.lanes` lacks, so the compiler is left to vectorise each
loop over the lanes. It does so only while the loop's body calls no subroutine, has read what the
lanes share beforehand, and touches nothing but fixed rows of one `LaneMemory` record.
"""
