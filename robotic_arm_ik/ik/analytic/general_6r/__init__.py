"""The closed form for any six revolute joints."""
