/** A barcode scanner's keys come closer together than this. A person's do not. */
export const SCAN_KEY_MS = 80

/**
 * One gesture presses one button. A button is often replaced by another in the same place, which the second click of a
 * double click, or a held key, would press before it was read. Nor does a barcode that is scanned while a button
 * has the focus press it. Stop is exempt.
 */
export function ignoreRepeats(page: Window): void {
  const onButton = ({ target }: Event): boolean =>
    target instanceof Element && target.closest('button:not([data-stop])') !== null
  const swallow = (event: Event): void => {
    event.preventDefault()
    event.stopPropagation()
  }
  let strayKeyMs = -Infinity
  page.addEventListener('click', (event) => event.detail > 1 && onButton(event) && swallow(event), true)
  page.addEventListener(
    'keydown',
    (event) => {
      const submits = event.key === 'Enter' && event.target instanceof HTMLInputElement
      const presses = (event.key === 'Enter' || event.key === ' ') && onButton(event)
      const isScanned = presses && event.timeStamp - strayKeyMs < SCAN_KEY_MS
      if (isScanned || (/^\S$/.test(event.key) && !event.ctrlKey && onButton(event))) strayKeyMs = event.timeStamp
      if (isScanned || (event.repeat && (submits || presses))) swallow(event)
    },
    true,
  )
}
