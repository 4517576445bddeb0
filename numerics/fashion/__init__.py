"""Fashion-MNIST with added noise and label features: a dense first layer against a spindly one."""
