// GNUstep asks for this, and GCC's runtime headers lack it. Nothing in it is used.
