"""The formats that CI systems read. Each is one module with a `render`, imported only when it is asked for."""
