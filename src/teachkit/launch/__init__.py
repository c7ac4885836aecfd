"""Starting things for the command line: JupyterLab with the lessons, lecture mode, and the doctor."""
