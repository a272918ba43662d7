"""What a peer is. Nothing here touches a socket, a clock or global random state."""
