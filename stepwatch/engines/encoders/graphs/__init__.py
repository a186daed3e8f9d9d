"""Builds ONNX graphs from the publishers' safetensors, without PyTorch."""
