//! The chat client against invented replies of every known shape.
