"""The compiled half of collision checking: functions on the tables of `layout`."""
