"""The browser view, which `page` puts together, and the plots of `plan`."""
