"""Spanning trees and the groups that come from them, and friends in redshift space."""
