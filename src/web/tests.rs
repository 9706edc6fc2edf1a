//! The search clients against invented replies of every known shape.
