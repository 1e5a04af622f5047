"""Twenty graded tasks for an agent that has only the MCP server's tools. bench_tasks.py runs them."""
