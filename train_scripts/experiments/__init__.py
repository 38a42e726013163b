"""The papers' tables and figures, as experiments that resume."""
