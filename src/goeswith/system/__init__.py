"""What goeswith needs of the machine: files, processors and the terminal."""
