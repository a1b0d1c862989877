"""The agent that investigates one case. These are the names for giving it a tool of your own."""

from sourcemark.investigate.tools.tool import Tool, ToolError, tool

__all__ = ["Tool", "ToolError", "tool"]
