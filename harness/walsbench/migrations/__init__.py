"""What earlier releases stored, brought into the present formats. There is a module per format."""
