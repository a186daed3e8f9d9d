"""The figures. A figure that has nothing to be counted over is left out."""
