"""What the control socket offers. Each class has, as fields, the parts that its commands use."""
