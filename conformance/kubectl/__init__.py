"""The judges that hold the command against real kubectl."""
