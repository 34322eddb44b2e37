"""Running systems in processes of their own, and recording what they did."""
