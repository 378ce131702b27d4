/** Selects a field's text and copies it. The window is denied every permission, and navigator.clipboard needs one. */
export function copyFrom(field: HTMLInputElement | HTMLTextAreaElement | undefined): boolean {
  field?.select()
  return document.execCommand('copy')
}
