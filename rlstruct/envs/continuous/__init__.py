"""Problems with continuous states and actions."""
