"""The learned systems. Each package declares its system without importing its model."""
