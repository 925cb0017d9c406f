"""Whimbrel teaches a multirotor to fly by sight."""
