"""What every model stands on: parameters, the record of a run, and the schedule of events."""
