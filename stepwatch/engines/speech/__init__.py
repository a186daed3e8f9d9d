"""From sound to lines, and from a line to evidence about the steps. Each module loads only the models that it uses."""
