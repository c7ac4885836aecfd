"""The same models as a competent user of Mesa, SimPy or plain Python would write them."""
