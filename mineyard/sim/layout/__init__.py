"""Episodes and the game's rules as the arrays that compiled code works on."""
